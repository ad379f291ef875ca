"""Trains models. This is the only package that imports torch.

Start with `network`, which is the model. `vnner.api.train` then calls these modules:

    job       checks the output folder, and records what the model comes from
    data      reads the files as documents
    plan      encodes them as arrays, and builds the vocabulary
    run       goes through the epochs, and keeps the best one
    trainer   draws each epoch's batches, and takes the optimiser's steps
"""

import os

# By default torch's idle threads spin, which makes training many times slower on a busy machine.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
