"""Tags text with trained models and rules, without torch. A call passes through two classes:

`BaseTagger` cuts a batch of documents into units, combines the spans of its models and rules, and
turns them into entities. `Predictor` runs one model: it looks up the words, runs the BiLSTM kernel,
and decodes with the CRF in `decoder`.
"""
