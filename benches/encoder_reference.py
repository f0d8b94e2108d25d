#!/usr/bin/env python3
"""Print tests/encoder_reference.json. Needs `transformers` and `torch`."""

import importlib
import json

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SENTENCES = (
    "Zoë Venn founded Quillworks in 1903.",
    "No!",
    "After @ Bo Rusk @ left 北京, the harbour of # Tarn # didn't prosper for another twenty years.",
)
CLASSIFIER = "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33"
INFERENCES = (
    ("Zoë Venn studied at Tarn College.", "Zoë Venn was educated at Tarn College."),
    ("Zoë Venn taught at Tarn College.", "Zoë Venn was educated at Tarn College."),
    # Its far distances share buckets.
    (
        "Bo Rusk was born in Tarn. " + "The old harbour was quiet that year. " * 25,
        "Bo is from Tarn.",
    ),
)


def main() -> None:
    transformers = importlib.import_module("transformers")
    tokenizer = transformers.AutoTokenizer.from_pretrained(ENCODER)
    model = transformers.AutoModel.from_pretrained(ENCODER).eval()
    states = []
    for sentence in SENTENCES:
        tokens = tokenizer(sentence, return_tensors="pt")
        rows = model(**tokens).last_hidden_state[0].tolist()
        ends = [[round(row[0], 6), round(row[-1], 6)] for row in rows]
        states.append([sentence, tokens["input_ids"][0].tolist(), ends])
    tokenizer = transformers.AutoTokenizer.from_pretrained(CLASSIFIER)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(CLASSIFIER)
    logits = []
    for premise, hypothesis in INFERENCES:
        row = model.float().eval()(**tokenizer(premise, hypothesis, return_tensors="pt")).logits[0]
        logits.append([premise, hypothesis, [round(logit, 6) for logit in row.tolist()]])
    print(json.dumps({"states": states, "logits": logits}))


if __name__ == "__main__":
    main()
