// Direct3D has an instruction that reads a status.
// target: ps_5_0
uint main(uint status : STATUS) : SV_Target { return CheckAccessFullyMapped(status); }
