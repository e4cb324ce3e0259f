"""Takes models through Blender as a user would. Run as: blender -b -P blender.py -- JOBS.json

Each job is a "file" that is imported, changed by the Python in "edit", and exported in its own place.
"""

import json
import sys

import bmesh
import bpy
import numpy

numpy.bool = bool  # the glTF importer of Blender 3.4 still uses this name


def delete_faces(name: str, chosen) -> None:
    mesh = bpy.data.objects[name].data
    editing = bmesh.new()
    editing.from_mesh(mesh)
    bmesh.ops.delete(editing, geom=[face for face in editing.faces if chosen(face)], context="FACES")
    editing.to_mesh(mesh)


def show_clip(name: str, frame: int) -> None:
    for thing in bpy.data.objects:
        for track in thing.animation_data.nla_tracks if thing.animation_data else []:
            if track.name == name:
                thing.animation_data.action = track.strips[0].action
    bpy.context.scene.frame_set(frame)


def empty_the_scene() -> None:
    data = bpy.data
    data.batch_remove([*data.objects, *data.meshes, *data.materials, *data.images, *data.actions, *data.cameras, *data.armatures])
    bpy.context.scene.frame_set(1)


with open(sys.argv[-1], encoding="utf-8") as jobs:
    for job in json.load(jobs):
        empty_the_scene()
        bpy.ops.import_scene.gltf(filepath=job["file"])
        objects, options = bpy.data.objects, {}
        exec(job["edit"])
        bpy.ops.export_scene.gltf(filepath=job["file"], **options)
