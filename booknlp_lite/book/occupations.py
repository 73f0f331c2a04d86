"""Words for what people do for a living. Those in one group may name the same work."""

from booknlp_lite.book.english import bare

_GROUPS = """
servant maid housemaid maidservant maid-servant manservant man-servant parlourmaid parlour-maid parlormaid
  chambermaid kitchen-maid kitchenmaid scullery-maid servant-girl serving-man serving-woman waiting-woman
  waiting-maid lady's-maid domestic footman valet butler lackey houseboy
housekeeper; cook chef; nurse nursemaid nursery-maid ayah nanny; midwife; governess; matron; chaperon duenna
coachman chauffeur driver cabman cabby cab-driver postilion; groom ostler hostler stableman stable-boy
gardener under-gardener; gamekeeper keeper; steward bailiff land-agent house-steward; overseer foreman
  overlooker
charwoman; laundress washerwoman; dairymaid milkmaid; dairyman milkman; slave; eunuch
porter doorkeeper janitor caretaker concierge; waiter waitress; barmaid barman bartender bar-tender barkeeper
landlady; landlord innkeeper publican hotel-keeper saloon-keeper tavern-keeper
doctor physician surgeon; apothecary chemist druggist pharmacist; dentist; psychiatrist alienist; veterinary
clergyman vicar rector curate parson minister priest chaplain pastor preacher archdeacon dean canon abbé curé
  padre rabbi
bishop archbishop; cardinal; pope; missionary; monk friar abbot; nun abbess prioress; priestess; sexton verger
beadle; lama; bedesman
lawyer solicitor attorney barrister advocate notary proctor
judge magistrate; coroner; executioner hangman; jailer gaoler turnkey warder; warden
policeman constable gendarme policewoman cop; detective inspector; superintendent; sheriff; spy; commissioner
soldier officer colonel major general lieutenant sergeant corporal trooper ensign cornet dragoon brigadier
  subaltern artilleryman cavalryman guardsman hussar adjutant field-marshal
warrior; knight; scout; guard sentry watchman; ranger; captain skipper shipmaster; commander; admiral
  commodore
sailor seaman mariner boatswain coxswain midshipman helmsman mate; harpooneer harpooner whaler; purser; stoker
pirate buccaneer; pilot aviator airman; navigator; boatman ferryman waterman bargeman; fisherman; fishwife
teacher schoolmaster schoolmistress school-teacher schoolteacher school-master school-mistress headmaster
  headmistress head-master house-master housemaster tutor instructor dominie schoolmarm music-master
  music-teacher drawing-master dancing-master singing-master
professor lecturer; student undergraduate; librarian
scientist naturalist astronomer physicist biologist geologist botanist mathematician psychologist sociologist
  anthropologist archaeologist zoologist
philosopher; historian; inventor; explorer; astrologer; alchemist; witch wizard sorcerer sorceress magician
writer author authoress novelist playwright dramatist; poet poetess; critic; translator interpreter
journalist reporter editor newspaperman; publisher; printer compositor; bookseller; stationer; bookbinder
painter artist portrait-painter illustrator; sculptor; engraver; photographer; architect; designer; decorator
musician pianist violinist fiddler organist composer accompanist harper piper drummer
singer tenor soprano contralto baritone vocalist; actor actress comedian; dancer ballerina; clown jester
acrobat; showman; juggler conjurer; jockey; boxer prize-fighter pugilist; gambler
clerk copyist scrivener bookkeeper book-keeper accountant cashier; secretary; typist stenographer; office-boy
banker; stockbroker broker; financier; money-lender moneylender usurer pawnbroker; treasurer; auctioneer
merchant trader dealer; manufacturer mill-owner millowner ironmaster; shipowner ship-owner; contractor
manager manageress; director; agent; salesman saleswoman shopman shop-girl shopgirl; businessman
shopkeeper storekeeper tradesman; grocer greengrocer; butcher; baker; confectioner; draper linen-draper mercer
haberdasher hosier; ironmonger; fishmonger; tobacconist; jeweller jeweler goldsmith silversmith; florist
pedlar peddler pedler hawker costermonger huckster; newsboy; bootblack; crossing-sweeper; flower-girl; beggar
brewer maltster distiller; miller; tanner; cooper; saddler; chandler; undertaker; gravedigger grave-digger
barber hairdresser; tailor; dressmaker seamstress sempstress needlewoman milliner; hatter; weaver; spinner;
  dyer
shoemaker cobbler bootmaker; blacksmith smith farrier; locksmith; gunsmith; tinker; watchmaker clockmaker
carpenter joiner cabinet-maker; wheelwright; shipwright boat-builder; builder; mason stonemason bricklayer
plumber; glazier; potter; upholsterer; chimney-sweep; electrician; engineer; mechanic machinist; technician
surveyor; miner collier pitman; prospector; labourer laborer workman navvy; apprentice
farmer yeoman; planter; rancher ranchman; squire landowner; peasant; ploughman plowman farm-hand farmhand
shepherd shepherdess; herdsman drover cowherd stockman; cowboy cowpuncher cow-puncher cowman
hunter huntsman trapper; woodcutter woodman forester lumberman; poacher; rat-catcher mole-catcher
carrier carter waggoner wagoner teamster muleteer; courier messenger; postman mailman; postmaster postmistress
conductor; brakeman; engine-driver; station-master stationmaster; fireman; telegraphist
politician statesman senator congressman; mayor; alderman; governor viceroy; president; chancellor; prefect
ambassador diplomat diplomatist consul attaché; chamberlain; courtier
king; queen; emperor; empress; sultan emir rajah; chieftain
thief burglar pickpocket robber highwayman bandit brigand outlaw; smuggler; prostitute courtesan;
  fortune-teller
"""
# Each word's group, which is known by its first word.
OCCUPATIONS = {
    word: group.split()[0]
    for group in _GROUPS.replace("\n  ", " ").strip().replace("\n", ";").split(";")
    for word in group.split()
}
# Before a name.
TITLED_OCCUPATIONS = {
    "dr": "doctor",
    "rev": "clergyman",
    "reverend": "clergyman",
    "father": "priest",
    "monsignor": "priest",
    "capt": "captain",
    "cap'n": "captain",
    "col": "colonel",
    "gen": "general",
    "lieut": "lieutenant",
    "lt": "lieutenant",
    "sgt": "sergeant",
    "prof": "professor",
    "justice": "judge",
}
_MAKERS = ("maker", "monger", "wright", "seller", "-keeper", "-dealer", "-merchant", "-owner", "-driver")
_NO_TRADES = (
    "peace",
    "match",
    "mischief",
    "holiday",
    "merry",
    "trouble",
    "love",
    "scandal",
    "gossip",
    "time",
)


def trade_of(word: str) -> str | None:
    """The group of a word for work. A compound has that of its last part, or is a group of its own."""
    word = bare(word)
    if word in OCCUPATIONS:
        return OCCUPATIONS[word]
    if word.endswith(_MAKERS) and word not in _MAKERS and not word.startswith(_NO_TRADES):
        return word.replace("-", "")
    return None if word.startswith(("fellow-", "would-be-")) else OCCUPATIONS.get(word.rpartition("-")[2])
