"""The compiled loops. They take arrays and numbers, and know no algorithm's name.

With NUMBA_DISABLE_JIT=1 they run as plain Python, for a debugger. They and the engine share these
words:

case    A row of the table at one node, with a weight. A row that is shared among branches is a
        case in each. Node i holds the cases from starts[i] up to starts[i + 1].
weight  What a case adds to a tally: the rows that it stands for, times its sampling weight.
size    The same without the sampling weight. Minimum sizes are held against this.
tally   Each class's weight, or the weight, sum and sum of squares of a numeric target.
item    A case's place in one sorted numeric column, packed into an integer (see `items`).
line    A column as one search numbers it, among only its own columns; also that column's items.
level   One value of a categorical column, or one bin of a numeric one.
code    A level's number, when those of all of a search's columns are numbered in one run.
cell    One column at one node.
entry   One level that occurs in one cell, with its tally.

An array named `first_x` says where each owner's x begin in a pooled array, and ends with its size.
"""
