"""Measure performances: the words that Whisper recovers, the distance from the grid, the speed.

python benchmarks/performing.py verses [--verses 20] [--voice john] [--picture grid.png]
python benchmarks/performing.py verses --timing

The verses are those of prompts/awkward-verses.txt, and a seeded draw from the even rows of the
folder's files. Tune on the odd rows.
"""

import argparse
import io
import random
import time
from itertools import cycle
from pathlib import Path
from typing import get_args

import numpy as np
import soundfile
from PIL import Image, ImageDraw

from rapback.engine.audio import RATE
from rapback.engine.audio.beat import lay
from rapback.engine.audio.diction import Script, write_script
from rapback.engine.audio.flow import STEPS
from rapback.engine.audio.mix import encode, polish
from rapback.engine.audio.performance import perform
from rapback.engine.audio.speaker import Speaker, load_speaker
from rapback.engine.audio.take import Take, record
from rapback.engine.hearing.bars import Bar, read_bars
from rapback.engine.schemas.performances import DEFAULT_PERFORMER, PerformanceRequest, Style
from rapback.engine.settings import EngineSettings
from rapback.engine.sound.english.language import english

FILES = ("plain/topics", "story/topics", "dense/topics", "story/replies", "story/iambic")


def draw_verses(folder: Path, count: int) -> list[list[str]]:
    """Give three verses from the folder, then an awkward one, and so on."""
    awkward = (Path(__file__).parent / "prompts/awkward-verses.txt").read_text("utf-8").splitlines()
    tables = cycle((folder / f"{name}.tsv").read_text("utf-8").splitlines()[::2] for name in FILES)
    choose = random.Random(0).choice
    rows = (
        awkward.pop(0) if at % 4 == 3 and awkward else choose(next(tables)).split("\t")[-1]
        for at in range(count)
    )
    return [row.split(" / ") for row in rows]


def plain_speech(scripts: list[Script], speaker: Speaker, take: Take) -> np.ndarray:
    """The baseline: each line at the voice's own pace, from the start of its bar."""
    voice, noise = np.zeros(len(take.voice)), np.random.default_rng(0)
    for script, line in zip(scripts, take.flow.lines, strict=True):
        symbols = "".join(script.phonemes)
        spoken = speaker.say(symbols, speaker.durations(symbols), noise)
        lay(voice, polish(spoken), line.bar * STEPS * take.flow.step)
    return voice


def scanned_words(bars: list[Bar], scripts: list[Script]) -> list[tuple[str, str]]:
    words = []
    for bar, script in zip(bars, scripts, strict=True):
        left = script.stress
        for word, sound in zip(bar.words, bar.sounds, strict=True):
            words.append((bar.text[word.start : word.end], left[: len(sound.stress)]))
            left = left[len(sound.stress) :]
    return words


def off_grid(times: np.ndarray, step: float) -> np.ndarray:
    return 1000 * abs(times - np.round(times / step) * step)


def draw(take: Take, vowels: np.ndarray, texts: list[str], path: Path) -> None:
    """A row a bar: the mix in grey, the voice in blue, and a red dot for each vowel found."""
    width, height, length = 1280, 150, STEPS * take.flow.step
    image = Image.new("RGB", (width, height * (take.flow.bars + 1)), "white")
    pen, size = ImageDraw.Draw(image), length * RATE / width
    # Each row starts an eighth note early, to show the pickup.
    margin = width // 8
    for sound, colour in ((take.mix, "silver"), (take.voice, "royalblue")):
        for at in range(int(len(sound) / size)):
            reach = abs(sound[int(at * size) : int((at + 1) * size)]).max() * height / 2
            row, x = divmod(at + margin, width)
            pen.line([x, (row + 0.55) * height - reach, x, (row + 0.55) * height + reach], colour)
    for step in range(STEPS):
        x = (margin + step * width // STEPS) % width
        pen.line([x, 0, x, image.height], "gainsboro" if step % 4 else "black")
    for seconds in vowels[~np.isnan(vowels)]:
        row, x = divmod(seconds / length * width + margin, width)
        pen.circle((x, (row + 0.55) * height), 5, "red")
    for text, line in zip(texts, take.flow.lines, strict=True):
        pen.text((margin + 6, line.bar * height + 2), text, "black", font_size=15)
    image.save(path)


def measure(verses: list[list[str]], options: argparse.Namespace) -> None:
    from performing_ears import Transcriber, VowelFinder, recovered

    speaker = load_speaker(EngineSettings().speech_model, options.voice)
    transcribe, find = Transcriber(options.whisper), VowelFinder()
    counts, rows = np.zeros(2, int), []
    for seed, (lines, style) in enumerate(zip(verses, cycle(get_args(Style)), strict=False)):
        bars = read_bars(lines, english())
        scripts = [write_script(bar, english()) for bar in bars]
        take = record(scripts, speaker, style, None, seed)
        heard = transcribe(soundfile.read(io.BytesIO(encode(take.mix, "ogg")))[0])
        counts += recovered(" ".join(lines), heard)
        # The voice is timed without the drums, which would pull every onset to the grid.
        words, step = scanned_words(bars, scripts), take.flow.step
        rapped, read = find(take.voice, words), find(plain_speech(scripts, speaker, take), words)
        meant = np.concatenate([line.steps for line in take.flow.lines]) * step
        rows.append([off_grid(rapped, step), 1000 * abs(rapped - meant), off_grid(read, step)])
        medians = np.nanmedian(errors := np.hstack(rows), axis=1)
        print(f"{seed + 1}. {style}, {take.flow.tempo} BPM\n  {' / '.join(lines)}\n {heard}")
        print(
            f"  So far: {counts[0]} of {counts[1]} words ({counts[0] / counts[1]:.1%}); "
            f"{np.isfinite(errors[0]).sum()} of {errors.shape[1]} stresses found, a median of "
            f"{medians[0]:.0f} ms from the grid and {medians[1]:.0f} ms from their own steps; "
            f"plain speech {medians[2]:.0f} ms from the grid",
            flush=True,
        )
        if options.picture and not seed:
            draw(take, rapped, lines, options.picture)


def time_quatrains(verses: list[list[str]], voice: str) -> None:
    seconds = []
    for lines in (lines for lines in verses if len(lines) == 4):
        request = PerformanceRequest(text="\n".join(lines), format="ogg", voice=voice)
        began = time.perf_counter()
        perform(request, EngineSettings(), lambda done, total: None)
        seconds.append(time.perf_counter() - began)
    first, *rest = seconds
    print(f"first, which loads the models: {first:.2f} s")
    print(f"the other {len(rest)}: median {np.median(rest):.2f} s, most {max(rest):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--verses", type=int, default=20)
    parser.add_argument("--voice", default=DEFAULT_PERFORMER)
    parser.add_argument("--whisper", default="openai/whisper-small")
    parser.add_argument("--picture", type=Path, help="Draw the first verse on its grid.")
    parser.add_argument("--timing", action="store_true", help="Only time the quatrains.")
    options = parser.parse_args()
    verses = draw_verses(options.folder, options.verses)
    if options.timing:
        time_quatrains(verses, options.voice)
    else:
        measure(verses, options)


if __name__ == "__main__":
    main()
