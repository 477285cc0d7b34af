"""The kinds of feature. To add one, subclass `Block` in a file here, and list it in BLOCKS.

That is for features that are counted and named. An encoder's are not: see vectors.py.
"""

from termwise.features.blocks.base import Block
from termwise.features.blocks.characters import CharacterBlock
from termwise.features.blocks.levels import LevelBlock
from termwise.features.blocks.marks import MarkBlock
from termwise.features.blocks.stems import StemBlock
from termwise.features.blocks.words import WordBlock

# In the order of their columns, which model files depend on: add new ones at the end.
BLOCKS: tuple[type[Block], ...] = (WordBlock, CharacterBlock, LevelBlock, StemBlock, MarkBlock)
