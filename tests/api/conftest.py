from tests.story import book, pipeline, story, story_file, write_out  # noqa: F401
