def is_bag(path):
    return False


def read_bags(paths, vocabulary):
    raise NotImplementedError
