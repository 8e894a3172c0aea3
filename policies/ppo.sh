#!/bin/sh
# Rebuilds the shipped PPO policy. Run from the repository root: sh policies/ppo.sh PROXY_FOLDER
metaal train "$1/tabular" "$1/embedding" "$1/image" "$1/text" \
    --env envs/ppo.toml --method ppo --episodes 8000 --seed 0 \
    --held-out chess_krkp,churn_mlc,magic,marketing_income,segment,usps,waveform \
    --out metaal/policies/pretrained/ppo.json --workers "${WORKERS:--1}"
