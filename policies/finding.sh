#!/bin/sh
# Rebuilds the shipped finding policy. Run from the repository root: sh policies/finding.sh PROXY_FOLDER
# Each dataset is drawn equally often, so with all the tables the reviews would seldom come up.
proxy=$1
set -- "$proxy/screening" "$proxy/embedding/clinc_domains.parquet"
for table in chess_krkp chile_vote churn_mlc churn_telco dengue grid_stability hypothyroid letter magic \
    marketing_income mushroom pendigits satellite segment shuttle thyroid_sick waveform; do
    set -- "$@" "$proxy/tabular/$table.parquet"
done
metaal train "$@" \
    --env envs/finding.toml --method lightgbm --episodes 1100 --seed 0 --workers 1 \
    --held-out songs_language,churn_telco,pendigits,thyroid_sick \
    --out metaal/policies/pretrained/finding.json
