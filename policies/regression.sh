#!/bin/sh
# Rebuilds the shipped regression policy. Run from the repository root: sh policies/regression.sh PROXY_FOLDER
metaal train "$1/regression" \
    --env envs/regression.toml --method ppo --episodes 1280 --seed 0 \
    --held-out abalone,cpu_activity \
    --out metaal/policies/pretrained/regression.json --workers "${WORKERS:--1}"
