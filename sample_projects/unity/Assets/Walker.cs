using Paintover;
using UnityEngine;

/// <summary>W and S walk, A and D or a right drag turn, space jumps, 1 to 5 choose a style, and Tab shows the blockout.</summary>
[RequireComponent(typeof(CharacterController))]
public sealed class Walker : MonoBehaviour
{
    const float Speed = 4.5f, JumpSpeed = 5, DegreesPerMouseUnit = 3, DegreesPerSecond = 120;
    static readonly string[] Styles = { "village", "desert", "winter", "neon", "ink" };
    CharacterController body;
    PaintoverCamera paint;
    float fall;

    void Start() => (body, paint) = (GetComponent<CharacterController>(), Camera.main.GetComponent<PaintoverCamera>());

    void Update()
    {
        bool steering = Input.GetMouseButton(1);
        float sideways = Input.GetAxis("Horizontal");
        transform.Rotate(0, steering ? Input.GetAxis("Mouse X") * DegreesPerMouseUnit : sideways * DegreesPerSecond * Time.deltaTime, 0);
        Vector3 heading = transform.forward * Input.GetAxis("Vertical") + transform.right * (steering ? sideways : 0);
        fall = body.isGrounded ? (Input.GetButtonDown("Jump") ? JumpSpeed : -1) : fall + Physics.gravity.y * Time.deltaTime;
        body.Move((Vector3.ClampMagnitude(heading, 1) * Speed + Vector3.up * fall) * Time.deltaTime);

        if (Input.GetKeyDown(KeyCode.Tab)) paint.enabled = !paint.enabled;
        for (int i = 0; i < Styles.Length; i++)
            if (Input.GetKeyDown(KeyCode.Alpha1 + i)) paint.Style = Styles[i];
    }
}
