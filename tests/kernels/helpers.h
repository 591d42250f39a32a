// Included by the HLSL and the GLSL kernel.
uint twice(uint number)
{
    uint doubled = number * 2;
    return doubled;
}
