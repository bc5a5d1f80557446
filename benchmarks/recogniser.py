"""Piper speaks, and Whisper writes down what it hears. Each runs on one thread."""

import json
import tempfile
import zlib
from pathlib import Path

import ctranslate2
import numpy as np
import onnxruntime
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperConfig, PiperVoice
from transformers import WhisperProcessor

VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
WHISPER = "openai/whisper-base"
PROMPT = ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]
RATE = 16_000
SHORT, FULL = 15, 30  # seconds of window. The short one costs a third as much
SILENCE = 5  # seconds that must follow the speech in a short window


class Speaker:
    def __init__(self):
        config = Path(hf_hub_download("rhasspy/piper-voices", f"{VOICE}.json")).read_bytes()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        onnxruntime.set_seed(0)
        network = hf_hub_download("rhasspy/piper-voices", VOICE)
        session = onnxruntime.InferenceSession(network, options)
        self.voice = PiperVoice(session, PiperConfig.from_dict(json.loads(config)))

    def say(self, text):
        pause = np.zeros(self.voice.config.sample_rate // 4, np.float32)
        pieces = [pause]
        for sentence in self.voice.synthesize(text):
            pieces += [sentence.audio_float_array, pause]
        return soxr.resample(np.concatenate(pieces), self.voice.config.sample_rate, RATE)


class Listener:
    def __init__(self):
        self.processor = WhisperProcessor.from_pretrained(WHISPER)
        with tempfile.TemporaryDirectory() as folder:
            converter = ctranslate2.converters.TransformersConverter(WHISPER)
            converter.convert(folder, quantization="int8", force=True)
            self.model = ctranslate2.models.Whisper(folder, intra_threads=1)

    def hear(self, audio):
        """A short window can make Whisper repeat itself, and then it gets its full one."""
        if len(audio) / RATE + SILENCE <= SHORT:
            text = self.hear_within(audio, SHORT)
            if not is_repetitive(text):
                return text
        return self.hear_within(audio, FULL)

    def hear_within(self, audio, seconds):
        features = self.processor(audio, sampling_rate=RATE, return_tensors="np").input_features
        frames = np.ascontiguousarray(features[:, :, : 100 * seconds])
        window = ctranslate2.StorageView.from_array(frames)
        (heard,) = self.model.generate(window, [PROMPT], beam_size=1, max_length=200)
        tokens = heard.sequences_ids[0]
        return self.processor.decode(tokens, clean_up_tokenization_spaces=False).strip()


def is_repetitive(text):
    """Text that goes round in a loop compresses well, and speech this short hardly at all."""
    return len(text) > 1.6 * len(zlib.compress(text.encode()))
