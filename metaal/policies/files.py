SHIPPED = {"learned": "ppo.json", "ppo": "ppo.json", "lightgbm": "lightgbm.json"}


def load_policy(source):
    raise NotImplementedError("the learned policy is being written")
