#!/bin/sh
# Rebuilds the shipped policy for suggestions. Run from the repository root: sh policies/suggestions.sh PROXY_FOLDER
tables="chess_krkp chile_vote churn_mlc contraceptive fishing_mode grid_stability letter magic pendigits
    satellite segment skillcraft texture vowel waveform"
metaal train $(for name in $tables; do echo "$1/tabular/$name.parquet"; done) "$1/embedding" \
    --env envs/suggestions.toml --method network --episodes 56 --seed 0 \
    --held-out chess_krkp,chile_vote,segment,waveform \
    --out metaal/policies/pretrained/suggestions.json --workers "${WORKERS:--1}"
