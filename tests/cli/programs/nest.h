enum { SIZE = 256 };

void multiply(int n, double (*c)[SIZE], double (*a)[SIZE], double (*b)[SIZE]);
