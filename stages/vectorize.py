"""Choose the recipe, and count its features in the training texts."""

from termwise import run_stage

run_stage("vectorize")
