"""Trains models. This is the only package that imports torch.

Start with `network`, which is the model. A run then passes through these modules:

    data      reads the files as documents
    plan      encodes them as arrays, and builds the vocabulary
    run       goes through the epochs, and keeps the best one
    trainer   draws each epoch's batches, and takes the optimiser's steps
    job       checks the output folder, starts the run, and saves the model
"""

import os

# By default torch's idle threads spin, which makes training many times slower on a busy machine.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
