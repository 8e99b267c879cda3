"""A small PyTorch training loop. Prints the seconds that its steps took."""

import time

import torch

model = torch.nn.Sequential(
    torch.nn.Linear(1024, 1024), torch.nn.ReLU(), torch.nn.Linear(1024, 1)
).cuda()
optimizer = torch.optim.SGD(model.parameters(), lr=1e-3)
batch = torch.randn(256, 1024)
start = 0.0
for step in range(550):
    if step == 50:
        torch.cuda.synchronize()
        start = time.perf_counter()
    with torch.cuda.nvtx.range("step"):
        optimizer.zero_grad()
        model(batch.cuda()).square().mean().backward()
        optimizer.step()
torch.cuda.synchronize()
print(time.perf_counter() - start)
