// target: vs_2_0
struct Settings { float scale; bool repeats; int rounds; };
Settings settings;
float4 main(float4 p : POSITION) : POSITION {
  if (settings.repeats)
    for (int i = 0; i < settings.rounds; i++) p *= settings.scale;
  return p;
}
