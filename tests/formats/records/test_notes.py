from library.formats.record import Record
from library.formats.records.values.notes import metadata_from, notes_of


def test_a_long_field_takes_several_notes_and_one_without_room_is_named():
    long = " ".join(f"tập{number}" for number in range(2000))
    notes = list(notes_of(Record(metadata={"contents": long, "essay": long * 2, "shelf": "A 1"})))
    assert max(len(note.encode()) for _name, note in notes) < 9000
    back = metadata_from(notes)
    assert (" ".join(back.pop("contents")), back) == (long, {"shelf": "A 1", "too long to export": "essay"})
