#!/usr/bin/env python3
"""Print tests/encoder_reference.json. Needs `transformers` and `torch`."""

import importlib
import json

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
SENTENCES = (
    "Zoë Venn founded Quillworks in 1903.",
    "No!",
    "After @ Bo Rusk @ left 北京, the harbour of # Tarn # didn't prosper for another twenty years.",
)


def main() -> None:
    transformers = importlib.import_module("transformers")
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    model = transformers.AutoModel.from_pretrained(MODEL).eval()
    rows = []
    for sentence in SENTENCES:
        tokens = tokenizer(sentence, return_tensors="pt")
        states = model(**tokens).last_hidden_state[0].tolist()
        ends = [[round(state[0], 6), round(state[-1], 6)] for state in states]
        rows.append(json.dumps([sentence, tokens["input_ids"][0].tolist(), ends]))
    print("[\n" + ",\n".join(rows) + "\n]")


if __name__ == "__main__":
    main()
