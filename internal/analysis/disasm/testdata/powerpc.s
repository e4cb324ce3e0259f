# In the manner of the Diab compiler.
	.type main, @function
main:	stwu r1,-24(r1)
	mflr r0
	stmw r29,12(r1)
	li r3,0
	stw r0,28(r1)
	bl AllocSignal
	lis r30,mask@ha
	addi r30,r30,mask@l
	stw r3,0(r30)
	lis r3,worker@ha
	lis r4,.Lname@ha
	addi r3,r3,worker@l
	addi r4,r4,.Lname@l
	li r5,0; li r6,2048; li r7,0
	bl CreateThread
	li r29,10
1:	lwz r3,0(r30)
	bl WaitSignal
	addi r31,r3,0
	andi. r12,r31,4
	beq 2f
	cmpwi r29,5
	ble 2f
	lis r3,.Lwoke@ha
	addi r3,r3,.Lwoke@l
	addi r4,r31,0
	crclr 6
	bl printf
2:	addic. r29,r29,-1
	bne 1b
	addi r3,r31,0
	bl choose
	lwz r0,28(r1)
	lmw r29,12(r1)
	mtlr r0
	addi r1,r1,24
	blr

choose:	addi r11,r3,-5
	cmplwi r11,2
	slwi r11,r11,2
	addis r12,r11,1f@ha
	bgt 4f
	lwz r11,1f@l(r12)
	mtctr r11
	bctr
1:	.long 2f, 3f, 2f
2:	li r3,1
	blr
3:	li r3,-1
	b exit
4:	cmpwi r3,100
	bgt 5f
	beq 2b
	cmpwi r3,20
	beq 3b
	b 6f
5:	cmpwi r3,300
	bne 6f
	li r3,7
	blr
6:	li r3,0
	blr

# Floats, the kernel's routines that save registers, and instructions that stay assembly.
worker:	addi r11,r1,0
	stwu r1,-16(r1)
	mflr r0
	bl _savefprs_31_l
	fmr f31,f1
	mfmsr r4
	ori r4,r4,0x8000
	mtmsr r4
	bl Yield
	lis r12,.Lhalf@ha
	lfs f13,.Lhalf@l(r12)
	fcmpu cr0,f31,f13
	fmr f1,f13
	blt 1f
	fmadds f1,f31,f31,f13
1:	addi r11,r1,16
	bl _restfprs_31_l

# An array that is reached by adding to the stack pointer.
	.type pick, @function
pick:	stwu r1,-16(r1)
	stw r4,8(r1)
	stw r5,12(r1)
	slwi r3,r3,2
	add r12,r1,r3
	lwz r3,8(r12)
	addi r1,r1,16
	blr
.Lhalf:	.float 0.5
.Lname:	.asciz "Worker"
.Lwoke:	.asciz "woke by %x\n"
	.bss
mask:	.space 4
