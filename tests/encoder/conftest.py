import json
import shutil
from pathlib import Path

import pytest


@pytest.fixture
def copy_encoder(encoder_source):
    """Puts the real model in a folder, with some more JSON files."""
    from huggingface_hub import hf_hub_download

    def copy(folder, more=None):
        for file in [*encoder_source.files, *(more or {})]:
            (path := Path(folder, file)).parent.mkdir(parents=True, exist_ok=True)
            if file in (more or {}):
                path.write_text(json.dumps(more[file]))
            else:
                shutil.copy(
                    hf_hub_download(encoder_source.name, file, revision=encoder_source.revision),
                    path,
                )
        return folder

    return copy
