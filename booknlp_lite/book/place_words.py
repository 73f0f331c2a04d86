"""Closed lists of English words for places, and for being in them and moving between them."""

from booknlp_lite.book.english import word_set

PLACE_TYPES = ("FAC", "GPE", "LOC")
RELATIONS = ("in", "near", "to", "from", "through")

DWELLINGS = word_set("house home dwelling residence abode")
# What a country house is called, and may be called without: "Netherfield Park", "Netherfield".
SEATS = word_set("hall park house abbey lodge manor court grange castle cottage farm priory towers place")
# The same before a name: "Lake George", "the river Thames".
FEATURES = word_set("lake mount mt river fort cape")
# What "of" and a name can follow, and mean no more than the name: "the town of Vevey".
SETTLEMENTS = word_set(
    """town city village hamlet parish county borough state province kingdom island isle port colony
    district republic empire continent land"""
)
# A book has many of each, and "the room" is whichever the scene is in.
VAGUE = word_set(
    """room house place spot street road way path building apartment chamber country land
    home corner side part scene ground door floor region district neighbourhood neighborhood space rooms
    houses places streets passage hill field lane shop bank end top bottom distance area dwelling"""
)
WAYS = word_set(
    """street st streets road roads rd lane avenue highway highroad high-road path pathway footpath track
    trail way bridge alley drive walk pavement sidewalk railway railroad line row crescent boulevard strand"""
)
# Built, and yet neither a building nor a room.
OUTDOORS = WAYS | word_set(
    """garden gardens yard courtyard churchyard graveyard cemetery square park lawn terrace gate gates wall
    walls fence field fields orchard quay wharf pier dock docks platform market market-place marketplace
    grounds camp canal harbour harbor grave deck shrubbery plantation estate corner green common circus
    embankment parade outside"""
)
WATERS = word_set("sea river lake ocean water waters stream brook creek bay pond pool shore beach bank coast")
WORLDS = word_set("world earth heaven hell universe globe sky paradise")
ROOMS = word_set(
    """room chamber apartment hall parlour parlor kitchen library study office cabin bedroom drawing-room
    dining-room sitting-room cell tent hut corridor"""
)
# Nouns that pick out a part of the place after them: "the door of the inn".
EDGES = word_set(
    "door doors gate gates window windows edge foot side front threshold entrance mouth wall steps"
)
INSIDES = word_set("middle centre center corner end part top bottom floor heart depths midst length rest")
# Nouns that place whoever the clause is about: "she was on her way to Bath".
JOURNEYS = word_set(
    "way road journey voyage visit trip walk ride drive return arrival stay residence departure seat place"
)

PREPOSITIONS = {
    "in": word_set("in inside within amid among throughout"),
    "at": word_set("at"),
    "on": word_set("on upon aboard"),
    "into": word_set("into onto"),
    "to": word_set("to unto"),
    "toward": word_set("toward towards"),
    "for": word_set("for"),
    "from": word_set("from out off"),
    "through": word_set("through across past via"),
    "along": word_set("along down up over round around about"),
    "near": word_set(
        "near beside by behind before outside opposite beyond under beneath below above between"
    ),
    "of": word_set("of"),
}
VERBS = {
    "be": word_set("be"),
    "stay": word_set(
        """live stay remain sit stand lie sleep wait dwell stop spend lodge dine settle reside work kneel
        seat linger occupy inhabit rest hide meet find bear die keep"""
    ),
    "go": word_set(
        """go hurry hasten run ride drive fly sail travel repair proceed retire head move rush march journey
        flee hie withdraw retreat dash creep steal slip climb descend ascend mount"""
    ),
    "come": word_set("come get"),
    "return": word_set("return"),
    "start": word_set("start set turn bind make"),
    "walk": word_set("walk stroll wander pace roam stride saunter step follow"),
    "enter": word_set("enter reach arrive visit gain land regain re-enter"),
    "leave": word_set("leave quit depart escape emerge abandon issue"),
    "pass": word_set("pass cross traverse"),
    "approach": word_set("approach near advance"),
    "bring": word_set("take bring carry lead send show conduct accompany escort usher drag"),
    "see": word_set("see look gaze watch glance stare peer behold survey point face overlook"),
    "think": word_set(
        "think know hear say tell speak talk like love remember write read ask call want mean believe"
    ),
    "own": word_set("have own buy sell build give"),
}
