"""What the JSON beside a scanned volume says about it. No page is read, so this suits planning a run."""

from pathlib import Path

from booknlp_lite.readers import catalogue, volumes
from booknlp_lite.readers.reading import About


def about_volume(path: Path) -> About:
    return _about_djvu_text(path) if "_djvu" in path.name and path.is_file() else _about_hathitrust(path)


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


def _about_djvu_text(path: Path) -> About:
    name = path.name.rpartition("_djvu")[0]
    record = volumes.read_record(path)
    if record.get("internet_archive_id", name) != name:  # One `metadata.json` in a folder of many volumes.
        record = {}
    work, volume = record.get("work_id"), record.get("volume")
    return About(
        source_format="internet_archive",
        source_id=name,
        record_id=None if work is None else f"work-{work}",  # Apart from HathiTrust's record numbers.
        volume=None if volume is None else str(volume),
    )
