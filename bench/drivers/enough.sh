program 30 6 15
program 100 8 12
program 286 9 11
program 20 12 9
program 2
refused program 1
refused program 300 4 5
refused program 286 9 99
refused program x
