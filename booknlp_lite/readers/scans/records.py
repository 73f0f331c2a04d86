"""What the files beside a scanned volume say about it. No page is read, so this suits planning a run."""

from pathlib import Path

from booknlp_lite.readers import catalogue, volumes
from booknlp_lite.readers.files import Refusal, decode, read_bytes
from booknlp_lite.readers.markup.trees import name_of, parse_xml, text_of
from booknlp_lite.readers.reading import About


def about_volume(path: Path) -> About:
    return about_djvu_text(path) if "_djvu" in path.name and path.is_file() else _about_hathitrust(path)


def _about_hathitrust(path: Path) -> About:
    record = volumes.read_record(path)

    def values(field: str) -> list[str]:
        value = record.get(field) or ""
        return [str(item) for item in value] if isinstance(value, list) else [str(value)]

    return About(
        title=catalogue.title_in(values("title")[0]),
        author=catalogue.author_in(values("names")[0]),
        year=catalogue.year_in(values("pubDate")[0]),
        source_format="hathitrust",
        source_id=volumes.hathitrust_id(path),
        record_id=catalogue.record_id_in(values("hathitrustRecordNumber")[0]),
        volume=values("enumerationChronology")[0].strip() or None,
        is_fiction=catalogue.fiction_in("; ".join(values("genre"))),
    )


def about_djvu_text(path: Path) -> About:
    """From the Archive's `_meta.xml` or `metadata.json`, or the `metadata.json` of a corpus of its novels."""
    name = path.name.rpartition("_djvu")[0]
    record = volumes.read_record(path)
    item = record["metadata"] if isinstance(record.get("metadata"), dict) else {}
    if (
        record.get("internet_archive_id", item.get("identifier", name)) != name
    ):  # In a folder of many volumes.
        record, item = {}, {}
    fields = {
        field: value[0] if isinstance(value, list) and value else value for field, value in item.items()
    }
    fields |= _meta_fields(path)
    work, volume = record.get("work_id"), record.get("volume", fields.get("volume"))
    return About(
        title=catalogue.title_in(str(fields.get("title") or "")),
        author=catalogue.author_in(str(fields.get("creator") or "")),
        year=catalogue.year_in(str(fields.get("date") or fields.get("year"))),
        source_format="internet_archive",
        source_id=name,
        record_id=None if work is None else f"work-{work}",  # Apart from HathiTrust's record numbers.
        volume=None if volume is None else str(volume),
    )


def _meta_fields(volume: Path) -> dict[str, str]:
    """The first value of each."""
    if (path := volumes.sidecars(volume).get("_meta.xml")) is None:
        return {}
    try:
        root = parse_xml(decode(read_bytes(path)))
    except Refusal as refusal:
        raise Refusal(f"its metadata file {path} cannot be read: {refusal}") from None
    return {name_of(field): text_of(field) for field in reversed(root.findall("*")) if text_of(field)}
