// Each byte of the reference that is not zero adds its distance.
uint4 main(nointerpolation uint3 words : WORDS) : SV_Target { return msad4(words.x, words.yz, 0); }
