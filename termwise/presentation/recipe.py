"""How the model was made, in plain words and in the words of params.yaml."""

import re

from termwise.findings import Findings
from termwise.presentation.wording import METRICS, percent, uses_encoder

_LOSSES = {"svm": "linear SVM", "logistic": "logistic regression"}
# A block's name in a recipe -> how it reads alone, and with a longest n-gram.
_BLOCKS = {
    "words": ("single words", "words and phrases of up to {} words"),
    "symbols": (
        "single words, punctuation and emoji",
        "words, punctuation and emoji, up to {} in a row",
    ),
    "stems": ("the beginnings of words", ""),
    "marks": ("where a text starts and ends, and its capitals", ""),
    "characters": ("single characters", "runs of up to {} characters"),
}
_WEIGHTINGS = {
    "binary": "Each counts once, however often a text repeats it.",
    "count": "Each counts as often as it occurs.",
    "log_count": "Each counts for more if a text repeats it, but less and less so.",
    "tfidf": "Rare ones count for more than common ones.",
    "log_tfidf": "Rare ones count for more than common ones, and repeats add less and less.",
    "nb": "Those that lean toward one class count for more.",
    "nb_idf": "Each counts once, and for more if it is rare or leans toward one class.",
    "nb_tfidf": "Those that are rare, or lean toward one class, count for more.",
    "word2vec": "Words that are used alike count alike.",
}


def plain_recipe(findings: Findings) -> str:
    setting = findings["setting"]
    blocks, *options = setting["recipe"].split(", ")
    sentences = [f"The model reads {', and also '.join(map(_plain_block, blocks.split(' + ')))}."]
    weighting = setting["weighting"]
    sentences.append(_WEIGHTINGS.get(weighting, f"They are weighted by {weighting}."))
    if (found := re.search(r"min_df (\d+),", setting["recipe"])) and found[1] != "1":
        sentences.append(f"Any found in fewer than {found[1]} training texts are ignored.")
    if "balanced classes" in options:
        sentences.append("A small class matters to it as much as a large one.")
    if uses_encoder(findings):
        sentences.append("A pretrained encoder adds what the text means as a whole.")
    return " ".join(sentences)


def _plain_block(block: str) -> str:
    name, _, longest = block.partition(" 1-")
    alone, with_longest = _BLOCKS.get(name, (block, block))
    if name.startswith("listed "):
        return "only the terms of your vocabulary"
    return with_longest.format(longest) if longest else alone


def model_facts(findings: Findings) -> dict[str, str]:
    setting = findings["setting"]
    origin = (
        f"best {METRICS[setting['metric']]} on the grid" if setting["c_was_chosen"] else "given"
    )
    selection = "no selection" if setting["method"] == "all" else f"chosen by {setting['method']}"
    in_folds = (
        f"accuracy in {setting['folds']}-fold cross-validation {percent(setting['cv_accuracy'])}"
    )
    beside = ""
    if (encoder := findings["encoder"]) and encoder["weight"]:
        revision = f"@{encoder['revision'][:7]}" if encoder["revision"] else ""
        beside = f", beside {encoder['name']}{revision} at weight {encoder['weight']:g}"
    return {
        "Recipe": setting["recipe"],
        "Model": f"{_LOSSES[setting['loss']]}, {setting['penalty'].upper()} penalty,"
        f" C = {setting['c']:g} ({origin})",
        "Terms": f"{setting['n_terms']:,} ({selection}){beside}",
        "Scores": f"macro-F1 {percent(findings['evaluation']['macro_f1'])}"
        + ("" if setting["is_inflated"] else f"; {in_folds}"),
    }
