"""Quick, Draw! monkeys, octopuses and rabbits: least confidence against the learned policy.

    python experiments/quickdraw.py FILE.npz

The file holds `images`, the 28x28 bitmaps of Google's Quick, Draw! dataset (CC BY 4.0), and `labels`,
in which monkey, octopus and rabbit are 1, 2 and 3. Other classes are left out.
"""

from pathlib import Path

import numpy as np
from common import parser, print_comparison
from sklearn.decomposition import PCA

import metaal


def main():
    options = parser(__doc__, "quickdraw", seeds=20)
    options.add_argument("file", type=Path)
    options.add_argument("--strategies", default="learned,random")
    options.add_argument("--learner", default="auto")
    args = options.parse_args()

    stored = np.load(args.file)
    kept = np.isin(stored["labels"], [1, 2, 3])
    pixels = stored["images"][kept].reshape(kept.sum(), -1) / 255
    drawings = {
        "monkey, octopus, rabbit": (PCA(50, random_state=0).fit_transform(pixels), stored["labels"][kept])
    }

    settings = {"learner": args.learner, "seeds": args.seeds, "workers": args.workers, "out": args.out}
    print_comparison(metaal.compare(drawings, args.strategies, baseline="least_confidence", **settings))


if __name__ == "__main__":
    main()
