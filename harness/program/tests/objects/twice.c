int shared = 10;

int twice(int n)
{
    return 2 * n;
}
