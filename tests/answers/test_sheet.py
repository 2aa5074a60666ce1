from pathlib import Path

import numpy as np
import pytest
from samples import answer, default, waves

import datc
from datc import AnswerLog, Interview

X, y = waves(12)
IDS = ["007", "=1+1", "Zürich", 'a,"b"', *"efghijkl"]


def start(**options):
    return Interview(default(budget=None), X, IDS, **options)


def test_an_export_imports_after_ids_and_order_have_changed(tmp_path):
    interview = start(log=tmp_path / "log.db")
    answer(interview, y)
    AnswerLog(tmp_path / "log.db").to_csv(tmp_path / "answers.csv")
    other = Interview(default(), X[::-1])
    assert other.import_answers(tmp_path / "answers.csv") == interview.n_queries
    names = IDS[::-1]
    assert [(names[a], names[b], same) for a, b, same in other.answers()] == interview.answers()
    assert other.import_answers(tmp_path / "answers.csv") == 0


def test_an_id_is_not_a_formula(tmp_path):
    interview = start()
    interview.import_answers([("=1+1", "007", np.True_)])
    interview.export_answers(tmp_path / "answers.csv")
    assert "\n'=1+1,007,same" in (tmp_path / "answers.csv").read_text("utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t")
def test_a_typed_sheet_reads_however_it_was_saved(tmp_path, encoding, separator):
    text = "Geprüft\r\n\r\nAnswer,A,B\r\nYes,007,Zürich\r\n,,\r\nDIFFERENT, e ,f\r\nunsure,g,h\r\n"
    (tmp_path / "typed.csv").write_bytes(text.replace(",", separator).encode(encoding))
    interview = start()
    interview.import_answers(tmp_path / "typed.csv")
    assert interview.answers() == [("007", "Zürich", True), ("e", "f", False), ("g", "h", None)]


@pytest.mark.parametrize(
    ("last_line", "message"),
    [
        ("g,h,maybe", "line 3: the answer is 'maybe'"),
        ("g,7,same", "line 3: no series has the id '7'"),
        ("f,e,different", "two answers"),
        ("g,g,same", "with itself"),
    ],
)
def test_a_bad_sheet_adds_nothing(tmp_path, last_line, message):
    (tmp_path / "bad.csv").write_text(f"a,b,answer\ne,f,same\n{last_line}\n", "utf-8")
    interview = start()
    with pytest.raises(ValueError, match=message):
        interview.import_answers(tmp_path / "bad.csv")
    assert interview.n_queries == 0


def state(interview):
    """What stands, whatever the order and the groups' identities."""
    said, name = interview.said(), {one.id: one.name for one in interview.candidates("e")}
    groups = {(row, name.get(group), certain) for row, group, certain in said.groups}
    return set(said.pairs), groups, said.excluded, set(interview.answers())


@pytest.mark.parametrize("from_log", [False, True])
def test_every_kind_of_answer_survives_a_sorted_sheet(tmp_path, from_log):
    interview, sheet = start(log=tmp_path / "log.db"), tmp_path / "answers.csv"
    given = [("e", "f", False), ("g", None, "=x"), ("h", None, None), ("i", None, "gone")]
    interview.import_answers(given)
    interview.correct("e", "f", True)
    interview.assign(["j", "007"], "unsure")
    interview.assign("l", interview.new_group())
    interview.merge("=x", "gone")
    interview.exclude("k")
    AnswerLog(tmp_path / "log.db").to_csv(sheet) if from_log else interview.export_answers(sheet)
    header, *lines = sheet.read_text("utf-8").splitlines()
    assert "'=x" in lines[1]
    sheet.write_text("\n".join([header, *sorted(lines)]), "utf-8")
    other = start()
    assert other.import_answers(sheet) == 8
    assert state(other) == state(interview)
    assert interview.import_answers(sheet) == other.import_answers(sheet) == 0


def test_a_typed_sheet_may_name_groups(tmp_path):
    text = "a,answer,kind\ne,walk,\nf,Unsure,\ng,run,assign\nh,,exclude\n"
    (tmp_path / "typed.csv").write_text(text, "utf-8")
    interview = start()
    interview.import_answers(tmp_path / "typed.csv")
    assert interview.answers() == [("e", None, "walk"), ("f", None, None)]
    assert ("g" in interview.members("run"), interview.excluded()) == (True, ["h"])


def test_a_sheet_of_0_2_imports_by_its_keys():
    series = np.arange(6)[:, None] ** np.arange(4)
    interview = Interview(default(2), series[::-1])
    interview.import_answers(Path(__file__).parents[1] / "fixtures" / "answers-1.csv")
    assert interview.answers() == [(5, 4, True), (4, 1, False), (3, 2, None)]
    assert [one.certain for one in interview.answers()] == [False, True, False]


def test_an_export_never_replaces_the_log(tmp_path):
    with pytest.raises(ValueError, match="is an answer log"):
        start(log=tmp_path / "log.db").export_answers(tmp_path / "log.db")


def test_a_models_answers_bring_along_its_junk_assignments_and_names(tmp_path):
    values, kinds = waves(30)
    first = Interview(default("auto", budget=8), values)
    answer(first, kinds)
    first.exclude([28, 29])
    first.assign([0, 3], "slow")
    first.name_group(1, "mid")
    first.finish().save(tmp_path / "model.datc")
    model, second = datc.load(tmp_path / "model.datc"), Interview(default("auto"), values)
    second.import_answers(model.answers_)
    again = second.finish()
    assert (second.excluded(), again.answers_) == ([28, 29], model.answers_)
    assert (again.labels_.tolist(), again.cluster_names_) == (
        model.labels_.tolist(),
        model.cluster_names_,
    )
