"""Digits with the Monte Carlo dropout network: max entropy against the learned policy. Needs torch.

    python experiments/digits_dropout.py

Max entropy is `mc_entropy`, the entropy of the mean over the dropout passes.
"""

from common import parser, print_comparison

import metaal


def main():
    options = parser(__doc__, "digits_dropout")
    options.add_argument("--strategies", default="learned,bald,random")
    args = options.parse_args()

    settings = {"learner": "mlp", "seeds": args.seeds, "workers": args.workers, "out": args.out}
    print_comparison(metaal.compare("digits", args.strategies, baseline="mc_entropy", **settings))


if __name__ == "__main__":
    main()
