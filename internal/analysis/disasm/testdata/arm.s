@ In the manner of the Norcroft compiler.
	bl main
	svc 0x11

	.asciz "main"; .balign 4, 0; .long 0xff000008
main:	mov ip, sp
	push {r4, r5, fp, ip, lr, pc}
	sub fp, ip, #4
	cmp sp, sl
	bllt overflow
	mov r0, #0
	svc 0x10015
	ldr r4, mask
	str r0, [r4]
	mov r5, #0
	b 2f
1:	ldr r0, [r4]
	svc 0x10001
	mov r1, r0
	tst r1, #4
	adrne r0, woke
	svcne 0x1000e
	mov r0, r5
	bl classify
	add r5, r5, r0
2:	cmp r5, #10
	blt 1b
	mov r3, #5
	push {r3}
	mov r0, r5; mov r1, #2; mov r2, #3; mov r3, #4
	bl fifth
	bl divide
	add r0, r0, r1
	ldmdb fp, {r4, r5, fp, sp, pc}
mask:	.long bss
woke:	.asciz "woke by %x\n"; .balign 4, 0

overflow: svc 0x11

classify: cmp r0, #2
	addls pc, pc, r0, lsl #2
	b 3f
	b 1f
	b 2f
	b 1f
1:	mov r0, #1
	mov pc, lr
2:	adr r1, table
	ldr r0, [r1, r0, lsl #2]
	mov pc, lr
3:	cmp r0, #7
	cmpne r0, #9
	moveq r0, #3
	movne r0, #2
	mov pc, lr
table:	.long 0x11111111, 0x22222222

fifth:	ldr ip, [sp]
	mla r0, r3, ip, r0
	add r1, r1, r2
	mov pc, lr

@ It returns the remainder too.
divide:	mov r1, r0
	mov r0, #0
1:	cmp r1, #7
	movcc pc, lr
	sub r1, r1, #7
	add r0, r0, #1
	b 1b

@ A later compiler's stack check, and a string right after the second of two opposite branches.
later:	mov ip, sp
	push {fp, ip, lr, pc}
	add fp, sp, #12
	cmp sp, sl
	blcc overflow
	cmp r0, #4
	adrne r0, 1f
	ldmdbne fp, {fp, sp, lr}
	bne classify
	ldmdbeq fp, {fp, sp, pc}
1:	.asciz "Termination"

@ A local whose address is passed, a call through a pointer, and instructions that stay assembly.
odd:	push {r4, lr}
	sub sp, sp, #8
	mrs r4, CPSR
	str r0, [sp, #4]
	mov r2, r1
	add r0, sp, #4
	mov r1, #1
	mov lr, pc
	mov pc, r2
	msr CPSR_c, r4
	ldrb r0, [sp, #7]
	add sp, sp, #8
	pop {r4, pc}
pointers: mask
