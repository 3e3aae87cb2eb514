"""The least that `fzf-ai-index | grep` can take in Python, if it is to know that its answer is fresh.

    grep_floor.py LISTING STORE...

It looks at each file of the stores, on all cores, and compares nothing. Then it prints a listing that is ready-made.
"""

import fcntl
import os
import sys


def look(folder, share, shares):
    with os.scandir(folder) as entries:
        for number, entry in enumerate(entries):
            if entry.is_dir():
                look(entry.path, share, shares)
            elif number % shares == share:
                entry.stat()


def main():
    listing, *stores = sys.argv[1:]
    cores = len(os.sched_getaffinity(0))
    for core in range(cores):
        if not os.fork():
            for store in stores:
                look(store, core, cores)
            os._exit(0)
    for _ in range(cores):
        os.wait()
    fcntl.fcntl(1, fcntl.F_SETPIPE_SZ, 1 << 20)
    with open(listing, "rb", 0) as file:
        while block := file.read(1 << 18):
            os.write(1, block)


if __name__ == "__main__":
    main()
