// Option prices: straight-line code that is mostly built-in functions.
// small: global=8192 local=256 float[8192] float[8192] float[8192] float=0.02 float=0.3
// large: global=262144 local=256 float[262144] float[262144] float[262144] float=0.02 float=0.3
static float normal_below(float d)
{
    float k = 1.0f / (1.0f + 0.33267f * fabs(d));
    float series = k * (0.4361836f + k * (-0.1201676f + k * 0.937298f));
    float tail = 0.3989423f * exp(-0.5f * d * d) * series;
    return d > 0 ? 1.0f - tail : tail;
}

kernel void black_scholes(global float *call, global const float *prices,
                          global const float *terms, float rate, float volatility)
{
    size_t i = get_global_id(0);
    float price = 0.5f + prices[i], years = 0.25f + terms[i];
    float spread = volatility * sqrt(years);
    float d = (log(price) + (rate + 0.5f * volatility * volatility) * years) / spread;
    call[i] = price * normal_below(d) - exp(-rate * years) * normal_below(d - spread);
}
