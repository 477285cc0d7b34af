"""How texts become a weighted matrix, with nothing left to choose."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from termwise.params import Tokens, Weighting


class Vocabulary(BaseModel):
    """A fixed list of terms, used in place of those that the texts suggest."""

    entries: list[str]  # names of terms
    tokens: Tokens
    has_levels: bool  # whether it names the category levels to use, as a model's own list does
    # If a model chose its terms by their labels: hashes of a few of its training texts.
    chosen_on: list[int] = []


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True)

    tokens: Tokens
    word_ngrams: int
    char_ngrams: int
    min_df: int | float
    max_df: int | float
    weighting: Weighting
    stems: bool = False
    marks: bool = False
    class_weight: Literal["balanced"] | None = None

    def df_range(self, n_rows: int) -> tuple[float, float]:
        """As in scikit-learn, a float is a share of the rows being fitted."""
        low, high = (
            df * n_rows if isinstance(df, float) else df for df in (self.min_df, self.max_df)
        )
        return max(low, 1), high

    def __str__(self) -> str:
        blocks = {self.tokens: self.word_ngrams, "characters": self.char_ngrams}
        spans = [f"{name} 1-{n}" if n > 1 else name for name, n in blocks.items() if n]
        spans += ["stems"] if self.stems else []
        spans += ["marks"] if self.marks else []
        terms = " + ".join(spans) or f"listed {self.tokens}"
        balance = ", balanced classes" if self.class_weight else ""
        return f"{terms}, min_df {self.min_df}, {self.weighting}{balance}"
