"""What the printer put round the text of a page: running heads, page numbers, signatures and footnotes."""

import re
from collections import Counter
from statistics import median

from rapidfuzz.fuzz import ratio

from booknlp_lite.readers.headings import lower_case_share
from booknlp_lite.readers.scans.page import Page, is_heading, is_prose

# HTRC's practice: a head recurs on three pages of a window, at 70% similarity.
_WINDOW, _LEAST_OTHERS, _SIMILAR = 6, 2, 70
_LONGEST_HEAD = 70  # Letters.
_LONGEST_FOOTNOTE = 8  # Lines.
_FIGURE = r"(?=\S{0,3}\d)[\dIlOoSG]{1,4}(?: \d{1,2})?"  # "2IO" is 210, and "1 6" is 16.
_NUMBER = re.compile(rf"[-—(\[ ]*(?:{_FIGURE}|[ivx]{{2,6}})[-—)\]., ]*")
_NUMBER_AT_EDGE = re.compile(rf"^\W?{_FIGURE} | {_FIGURE}\W?$")
# "B 2", "VOL. I. B", a speck.
_SIGNATURE = re.compile(r"(?:\d ?)?[A-HJ-Zb-z](?: ?\d)?|\d{1,2}\*|VOL\b.{0,16}|[^\w\"”'’*.!?]{1,3}")
_STAMP = re.compile(r"Digiti[sz]ed by\b.{0,30}|(?:Hosted by )?Google|Original from|UNIVERSITY OF [A-Z ]+")
_FOOTNOTE = re.compile(r"([*†‡]) ?[A-Z]")


def strip_furniture(pages: list[Page]) -> None:
    for page in pages:
        _strip_foot(page)
        _strip_number(page)
    _strip_heads(pages)
    _strip_running_feet(pages)
    for page in pages:
        if page.has_head:
            _strip_number(page)  # OCR often sets it on a line of its own, after the head.
        _strip_footnotes(page)


def _strip_number(page: Page) -> None:
    if page.lines and _NUMBER.fullmatch(page.lines[0]):
        page.leave_out("page number", 0, 1)
        page.has_head = True


def _strip_foot(page: Page) -> None:
    for _ in range(5):
        last = page.lines[-1] if page.lines else ""
        if _NUMBER.fullmatch(last) and not re.fullmatch(r"\d{4}\.", last):  # That is a letter's date.
            page.leave_out("page number", -1)
            page.has_head = True
        elif _SIGNATURE.fullmatch(last) or _STAMP.fullmatch(last):
            page.leave_out("printer's mark", -1)
        else:
            return


def _key(line: str) -> str:
    return re.sub(r"[\W\d_]", "", line.lower())


def _title_key(line: str) -> str:
    """Its letters, if the line could be a head."""
    is_title = len(line) <= _LONGEST_HEAD and lower_case_share(line) < 0.4 and not is_prose(line)
    return _key(line) if is_title and re.match(r"[^\"“'‘a-z]", line) else ""


def _count_similar(key: str, others: list[str]) -> int:
    return sum(ratio(key, other) >= _SIMILAR for other in others if other) if len(key) >= 3 else 0


def _strip_heads(pages: list[Page]) -> None:
    tops = [page.lines[0] if page.lines else "" for page in pages]
    keys = [_title_key(line) for line in tops]
    usual = [key for key, count in Counter(filter(None, keys)).most_common(3) if count > _LEAST_OTHERS]
    lengths = [len(page.lines) for page in pages]
    full_length = median(filter(None, lengths)) if any(lengths) else 0
    for place, (page, line) in enumerate(zip(pages, tops, strict=True)):
        before, after = keys[max(0, place - _WINDOW) : place], keys[place + 1 : place + 1 + _WINDOW]
        if not line or len(line) > _LONGEST_HEAD:
            continue
        has_number = _NUMBER_AT_EDGE.search(line) is not None
        if is_heading(line):
            # "CHAPTER IV" is a head only where it repeats exactly, or has a page number.
            is_head = line in tops[max(0, place - 2) : place] or bool(re.search(r"[IVX]\.? \d+$", line))
        elif keys[place]:
            n_before, n_after = _count_similar(keys[place], before), _count_similar(keys[place], after)
            follows_short_page = place > 0 and lengths[place - 1] < 0.75 * full_length
            is_usual = _count_similar(keys[place], usual) > 0
            if n_after and follows_short_page and not (n_before or has_number or page.has_head or is_usual):
                page.opens_chapter = True  # Its title, which the following heads repeat.
                continue
            is_capitals = sum(map(str.isupper, line)) > 2 * sum(map(str.islower, line))
            is_head = n_before + n_after >= _LEAST_OTHERS or is_usual
            is_head = is_head or (is_capitals and (has_number or page.has_head or n_before > 0))
        else:
            # Misread small capitals look like prose, and so does a title set in lower case.
            nearby = [_key(top) for top in tops[max(0, place - _WINDOW) : place + _WINDOW + 1]]
            is_numbered = has_number or (page.has_head and line[0].isupper() and len(line) < 40)
            is_head = is_numbered and _count_similar(_key(line), nearby) > _LEAST_OTHERS
        if is_head:
            page.leave_out("running head", 0, 1)
            page.has_head = True
    for page in pages:
        _strip_stray_head(page, usual)


def _strip_stray_head(page: Page, usual: list[str]) -> None:
    """A speck of dirt can stand above the head."""
    for place, line in enumerate(page.lines[:6]):
        if _NUMBER_AT_EDGE.search(line) and _count_similar(_title_key(line), usual) and not is_heading(line):
            page.leave_out("running head", place, place + 1)
            page.has_head = True
            return


def _strip_running_feet(pages: list[Page]) -> None:
    """A last line such as "said Mary." recurs too, so these must stand apart, or in capitals."""
    feet = [page.lines[-2:] if len(page.lines) > 2 else ["", ""] for page in pages]
    keys = [_title_key(last) if not gap or last.isupper() else "" for gap, last in feet]
    for place, page in enumerate(pages):
        if (
            _count_similar(keys[place], keys[max(0, place - _WINDOW) : place + _WINDOW + 1])
            > 2 * _LEAST_OTHERS
        ):
            page.leave_out("running head", -1)
            _strip_foot(page)


def _strip_footnotes(page: Page) -> None:
    """OCR also reads an opening quotation mark as an asterisk, so the mark must stand in the text too."""
    for place in range(max(0, len(page.lines) - _LONGEST_FOOTNOTE), len(page.lines)):
        note = _FOOTNOTE.match(page.lines[place])
        if note and re.search(
            rf"[a-z][.,;!?]?[\"”]?{re.escape(note[1])}(?!\S)", "\n".join(page.lines[:place])
        ):
            if not _is_speech(" ".join(page.lines[place:])):
                page.leave_out("note", place)
            return


def _is_speech(note: str) -> bool:
    """It closes a quotation that it never opened, or runs on in the first person."""
    first_mark = re.search(r"[\"“”‘]|(?<!\w)['’*]|['’](?!\w)", note[1:])
    if first_mark and re.search(r"[,.!?;—] ?$", note[1 : first_mark.start() + 1]):
        is_set_off = note[first_mark.start()] == " "
        return not (is_set_off and re.match(r" ?[A-Z]", note[first_mark.end() + 1 :]))
    return re.search(r"\b(?:I|you)\b", note) is not None and note[-1] not in ".!?)"
