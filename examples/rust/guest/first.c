/* The originals of the first test. */

int average(int a, int b)
{
    return (int)((unsigned)a + b) >> 1;
}

float lerp(float a, float b, float t)
{
    return a + (b - a) * t;
}
