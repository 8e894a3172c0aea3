#!/bin/sh
# Rebuilds the shipped LightGBM policy. Run from the repository root: sh policies/lightgbm.sh PROXY_FOLDER
metaal train "$1/tabular" "$1/embedding" "$1/image" "$1/text" \
    --env envs/general.toml --method lightgbm --episodes 800 --seed 0 \
    --held-out chess_krkp,churn_mlc,magic,marketing_income,segment,usps,waveform \
    --out metaal/policies/pretrained/lightgbm.json --workers "${WORKERS:--1}"
