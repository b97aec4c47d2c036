def is_listed(kernel, entry):
    return False
