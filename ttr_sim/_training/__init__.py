"""PPO. Read `ppo.py` first. Only `settings.py` may be imported without PyTorch."""
