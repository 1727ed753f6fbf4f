"""A Piper voice, cut in two so that rapback says how long each phoneme lasts.

The first half predicts durations and the second makes sound from them. Given other durations, it
speaks in time by itself, with none of the smear that stretching finished audio leaves.
"""

import json
import threading
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from onnx.utils import Extractor
from piper.config import PiperConfig
from piper.phoneme_ids import phonemes_to_ids
from scipy.signal import resample_poly

from rapback.engine.audio import RATE
from rapback.engine.model.source import fetch
from rapback.engine.schemas.errors import SetupError
from rapback.engine.schemas.performances import Performer
from rapback.engine.server.aside import stepping_aside

_INPUTS = ["input", "input_lengths", "scales"]
_NOISE_CHANNELS = 192
_BREATHINESS = 0.5
"""The noise in the sound. Less than Piper's own 0.667 is steadier and clearer."""


class Speaker:
    """Reads symbols. The voice puts a blank after each, and a start and an end around them."""

    def __init__(self, model: Path) -> None:
        self._config = PiperConfig.from_dict(json.loads(Path(f"{model}.json").read_text("utf-8")))
        self.frame = self._config.hop_length / self._config.sample_rate
        """The seconds in one step of a duration."""
        whole = onnx.load(model)
        nodes = whole.graph.node
        [rounding] = (node for node in nodes if node.op_type == "Ceil")
        *_, noise = (node for node in nodes if node.op_type == "RandomNormalLike")
        self._frames, self._noise = rounding.output[0], noise.output[0]
        whole.graph.value_info.extend(
            onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, None, None])
            for name in (self._frames, self._noise)
        )
        cut = Extractor(whole).extract_model
        self._timer = _session(cut(_INPUTS, [self._frames]))
        self._sounder = _session(cut([*_INPUTS, self._frames, self._noise], ["output"]))

    def durations(self, symbols: str) -> np.ndarray:
        """Give the frames that each token takes in plain speech."""
        return self._timer.run(None, self._inputs(symbols))[0].ravel().astype(float)

    def say(self, symbols: str, frames: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Speak with these whole numbers of frames, at the mix's rate."""
        shape = (1, _NOISE_CHANNELS, int(frames.sum()))
        chosen = {
            self._frames: frames.astype(np.float32)[None, None],
            self._noise: random.standard_normal(shape, np.float32),
        }
        sound = self._sounder.run(None, self._inputs(symbols) | chosen)[0].ravel()
        return resample_poly(sound, RATE, self._config.sample_rate)

    def _inputs(self, symbols: str) -> dict[str, np.ndarray]:
        ids = phonemes_to_ids(list(symbols), self._config.phoneme_id_map)
        scales = np.array([_BREATHINESS, 1, 0], np.float32)
        return dict(zip(_INPUTS, (np.array([ids]), np.array([len(ids)]), scales), strict=True))


def _session(model: onnx.ModelProto) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    # Idle threads would spin on the cores that verses need, and an arena never shrinks.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_cpu_mem_arena = False
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"]
    )


_speakers: dict[tuple[str, Performer], Speaker] = {}
_LOADING = threading.Lock()


def load_speaker(source: str, name: Performer) -> Speaker:
    """Load a voice from a repository or a folder that is laid out as Piper's own is."""
    if (source, name) not in _speakers:
        # It may have to be downloaded, which no verse should wait for.
        with stepping_aside(), _LOADING:
            if (source, name) not in _speakers:
                _speakers[source, name] = _load(source, name)
    return _speakers[source, name]


def _load(source: str, name: Performer) -> Speaker:
    model = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
    files = [model, f"{model}.json"]
    folder = fetch(source, files)
    if not all((folder / file).exists() for file in files):
        raise SetupError(f"RAPBACK_SPEECH_MODEL needs {' and '.join(files)}.")
    return Speaker(folder / model)
