/* clstamp-cc as a person runs it, on one file. */
#ifndef CLSTAMP_BACKEND_BY_HAND_H
#define CLSTAMP_BACKEND_BY_HAND_H

/* Returns the exit status. */
int run_by_hand(int argc, char **argv);

#endif
