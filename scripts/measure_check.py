"""How many planted mistakes `check` finds, for the table in `docs/paradigms.md`.

Each list is 1,000 rows of CoNLL 2017, of which 20 are damaged. The method was chosen on the dev
files, and the published figures are for the training files.
"""

import argparse
import random
import time
from statistics import mean

from word_list_samples import LANGUAGES, task_rows

import hf_xfer

DAMAGED, SHOWN = 20, 30


def typo(row, rows, rng):
    """One letter is replaced, added, dropped or swapped with the next, anywhere in the form."""
    at, letter = rng.randrange(len(row.form)), rng.choice(sorted({*"".join(r.form for r in rows)}))
    start, here, rest = row.form[:at], row.form[at], row.form[at + 1 :]
    middles = [letter + rest, letter + here + rest, rest, rest[:1] + here + rest[1:]]
    return row._replace(form=" ".join((start + rng.choice(middles)).split()) or row.form)


def wrong_tags(row, rows, rng):
    """The tags of another row. They may happen to fit the form, and then cannot be found."""
    other = rng.choice(rows)
    return row._replace(tags=other.tags, typed_tags=other.typed_tags)


def found(rows, damage, rng):
    """The shares of the damaged rows that are shown, and that are shown with the right repair."""
    damaged = list(rows)
    for at in rng.sample(range(len(rows)), DAMAGED):
        while (damaged[at].form, damaged[at].tags) == (rows[at].form, rows[at].tags):
            damaged[at] = damage(rows[at], rows, rng)
    suspects = hf_xfer.check([(r.lemma, r.form, r.typed_tags) for r in damaged], top=SHOWN)
    hits = [(s, rows[s.line - 1]) for s in suspects if damaged[s.line - 1] != rows[s.line - 1]]
    repaired = sum(suspect.suggestion in {row.form, row.typed_tags} for suspect, row in hits)
    return [100 * len(hits) / DAMAGED, 100 * repaired / DAMAGED]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="*", default=LANGUAGES)
    parser.add_argument("--split", choices=["dev", "train-medium"], default="train-medium")
    arguments, table = parser.parse_args(), []
    print("| Language | Typos found | and repaired | Wrong tags found | and repaired | Seconds |")
    print("|---|--:|--:|--:|--:|--:|")
    for language in arguments.languages:
        rows, rng = task_rows(f"{language}-{arguments.split}"), random.Random(language)
        started = time.process_time()
        shares = found(rows, typo, rng) + found(rows, wrong_tags, rng)
        table.append([*shares, (time.process_time() - started) / 2])
        print(f"| {language} | {' | '.join(f'{each:.1f}' for each in table[-1])} |", flush=True)
    print(f"| Mean | {' | '.join(f'{mean(each):.1f}' for each in zip(*table, strict=True))} |")


if __name__ == "__main__":
    main()
