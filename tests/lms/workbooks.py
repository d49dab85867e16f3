"""Workbooks to read and fill."""

import io
import zipfile

import openpyxl


def saved(workbook):
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()


def workbook_of(rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    return workbook


def parts_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
