"""A transformer's logits for a prompt have the same bits alone, and anywhere in any batch.

Run it under `ballast run`, with BALLAST_BATCH_INVARIANT=on or CUBLAS_WORKSPACE_CONFIG=:16:8.
PyTorch's own reductions choose their order by the shape, so the model has only matrix products and
operations that give each row to one block.
"""

import importlib.util
import sys

SKIPPED = 77
WIDTH, HEADS, HIDDEN, LAYERS, VOCABULARY, TOKENS = 512, 8, 4096, 3, 5000, 8


def make_model(dtype):
    import torch
    from torch.nn.functional import gelu, layer_norm, linear

    def draw(*sizes):
        return (torch.randn(sizes, device="cuda") / sizes[-1] ** 0.5).to(dtype)

    sides = [(3 * WIDTH, WIDTH), (WIDTH, WIDTH), (HIDDEN, WIDTH), (WIDTH, HIDDEN)]
    layers = [[(draw(*side), draw(side[0])) for side in sides] for _ in range(LAYERS)]
    words = draw(VOCABULARY, WIDTH)
    future = torch.full((TOKENS, TOKENS), -torch.inf, device="cuda", dtype=dtype).triu(1)

    def logits(prompts):
        x = words[prompts]
        for qkv, mix, up, down in layers:
            heads = linear(layer_norm(x, [WIDTH]), *qkv).unflatten(2, (3, HEADS, -1))
            queries, keys, values = heads.permute(2, 0, 3, 1, 4).contiguous()
            weights = (queries @ keys.mT / 8 + future).softmax(-1)
            x = x + linear((weights @ values).transpose(1, 2).flatten(2), *mix)
            x = x + linear(gelu(linear(layer_norm(x, [WIDTH]), *up)), *down)
        return linear(layer_norm(x, [WIDTH]), words)

    return logits


def main():
    if not importlib.util.find_spec("torch"):
        print("Skipped: torch is not installed")
        return SKIPPED
    import torch

    torch.manual_seed(0)
    faults = trials = 0
    for dtype in torch.bfloat16, torch.float16, torch.float32:
        logits = make_model(dtype)
        for batch in 2, 3, 17, 64, 512:
            prompts = torch.randint(VOCABULARY, (batch, TOKENS), device="cuda")
            together = logits(prompts)
            assert together.isfinite().all()
            for place in 0, batch // 2, batch - 1:
                trials += 1
                if not torch.equal(logits(prompts[place : place + 1])[0], together[place]):
                    faults += 1
                    print(f"{dtype}: prompt {place} of {batch} differs from itself alone")
    print(f"{trials} prompts, {faults} differ")
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
