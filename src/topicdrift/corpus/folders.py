FILE = "file"


def text_files(paths, skip, options):
    return [], paths


def read_folder(files, metadata, encoding):
    raise NotImplementedError
