uniform string notes<string widget_type = "info";> = "Rings spread from the centre, as on water.";
uniform float strength<string label = "Pixels"; float minimum = 0.0; float maximum = 100.0;> = 8.0;
uniform float wavelength<string label = "Pixels"; float minimum = 4.0; float maximum = 1000.0;> = 90.0;

float4 mainImage(VertData v_in) : TARGET
{
    float2 from_centre = (v_in.uv - 0.5) * uv_size;
    float radius = length(from_centre);
    float wave = sin(6.28318 * (radius / wavelength - elapsed_time));
    float2 shift = from_centre / max(radius, wavelength) * wave * strength;
    // Outside the picture, textureSampler is transparent.
    float2 uv = clamp(v_in.uv + shift * uv_pixel_interval, uv_pixel_interval, 1.0 - uv_pixel_interval);
    float4 color = image.Sample(textureSampler, uv);
    return float4(color.rgb * (1.0 + wave * strength / wavelength), color.a);
}
