#!/usr/bin/env bash
# Puts the runtime and the model that `npm run test:semantic` needs into a folder.
set -euo pipefail
folder=${1:?usage: fetch.sh FOLDER}

npm install --ignore-scripts --prefix "$folder/runtime" onnxruntime-node@1 @huggingface/tokenizers@0.2
for file in tokenizer.json tokenizer_config.json onnx/model_quantized.onnx; do
  curl --fail --silent --show-error --location --retry 3 --create-dirs --output "$folder/model/$file" \
    "${HF_ENDPOINT:-https://huggingface.co}/Xenova/all-MiniLM-L6-v2/resolve/main/$file"
done
