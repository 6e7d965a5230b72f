// With no LightMode tag, the built-in pipeline, URP and HDRP all draw this pass as they draw UI in the world.
Shader "Hidden/Paintover/Reply"
{
    Properties
    {
        _PaintoverPaint ("Paint", 2D) = "grey" {}
        _PaintoverUnpainted ("Distance of what stays unpainted", 2D) = "black" {}
    }
    SubShader
    {
        Tags { "Queue" = "Transparent" "RenderType" = "Transparent" "DisableBatching" = "True" "IgnoreProjector" = "True" }

        Pass
        {
            Name "Reply"
            Cull Off
            Blend Off
            ZWrite Off
            // The paint claims to lie at the far plane, or just before an unpainted object, and shows wherever the
            // scene is nearer than that. So an unpainted object is left alone exactly where nothing hides it.
            ZTest GEqual
            CGPROGRAM
            #pragma target 3.5
            #pragma editor_sync_compilation
            #pragma vertex ReplyVertex
            #pragma fragment ReplyFragment
            #include "UnityCG.cginc"

            sampler2D _PaintoverPaint;
            sampler2D_float _PaintoverUnpainted;

            struct Varyings
            {
                float4 position : SV_Position;
                float2 uv : TEXCOORD0;
            };

            struct Painted
            {
                float4 color : SV_Target;
                float depth : SV_Depth;
            };

            Varyings ReplyVertex(float4 vertex : POSITION)
            {
                Varyings output;
                // Unity flips the projection when it draws into a texture on most graphics APIs.
                output.position = float4(vertex.x, UNITY_MATRIX_P[1][1] < 0.0 ? -vertex.y : vertex.y, 0.5, 1.0);
                output.uv = vertex.xy * 0.5 + 0.5;
                return output;
            }

            Painted ReplyFragment(Varyings input)
            {
                float unpainted = tex2D(_PaintoverUnpainted, input.uv).r;
                float4 before = mul(UNITY_MATRIX_P, float4(0.0, 0.0, -max(unpainted * 0.99 - 0.01, 1e-3), 1.0));
                float depth = before.z / before.w;
            #if UNITY_REVERSED_Z
                float farthest = 0.0;
            #else
                float farthest = 1.0;
                depth = (depth - UNITY_NEAR_CLIP_VALUE) / (1.0 - UNITY_NEAR_CLIP_VALUE);
            #endif
                Painted painted;
                painted.color = float4(tex2D(_PaintoverPaint, input.uv).rgb, 1.0);
                painted.depth = unpainted > 0.0 ? saturate(depth) : farthest;
                return painted;
            }
            ENDCG
        }
    }
}
