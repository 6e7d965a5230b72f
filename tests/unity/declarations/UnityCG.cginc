// Only what the reply's shader uses of Unity's include file.
float4x4 glstate_matrix_projection;
#define UNITY_MATRIX_P glstate_matrix_projection
#define UNITY_NEAR_CLIP_VALUE (-1.0)
#define sampler2D_float sampler2D
