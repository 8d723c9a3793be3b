"""What `train` tells its user to expect of a new inflector."""

from .records import InflectionRecord


def expectation(record: InflectionRecord) -> str:
    sentences = [f"Training stopped at {record.stopping}."]
    if record.dev_accuracy is not None:
        sentences.append(f"Dev accuracy is {record.dev_accuracy:.1%}.")
    elif record.held_out_items:
        sentences.append(
            f"Expect an accuracy of about {record.held_out_accuracy:.0%} or a little more on "
            f"new words: so much did single members get of the {record.held_out_items} rows "
            "that they had left out for the first two thirds of training."
        )
    else:
        sentences.append("Give --dev to learn what accuracy to expect.")
    if record.source_weight is not None and record.source_size:
        sentences.append(f"Held-out rows gave the source a weight of {record.source_weight:.0%}.")
    return " ".join(sentences)
